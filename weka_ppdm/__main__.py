from weka_ppdm.cli.main import main

main()
