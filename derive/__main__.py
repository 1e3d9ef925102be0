from derive.cli.main import run

run()
