from dialcli.cli.app import main

main()
