from rtseg_bench.cli import main

main()
