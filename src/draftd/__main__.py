from draftd.daemon.cli.main import main

main()
