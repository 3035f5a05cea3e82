"""Cut where a unit's embedding moves away from that of the running segment."""
