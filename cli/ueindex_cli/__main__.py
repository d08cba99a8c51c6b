from ueindex_cli import main

main()
