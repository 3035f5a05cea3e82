"""The regression gate behind `rtseg-bench check`."""
