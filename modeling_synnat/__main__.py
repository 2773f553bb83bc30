from modeling_synnat.cli.main import main

main()
