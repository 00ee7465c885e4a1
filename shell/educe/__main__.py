from educe.frontends.cli import main

main()
