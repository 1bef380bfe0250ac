from knarr.cli import main

main()
