from t09_sim.cli.main import main

main()
