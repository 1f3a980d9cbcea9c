"""This benchmark explores a real log, BPI Challenge 2012, in the real window. Run it on a screen, or under xvfb-run."""

if __name__ == "__main__":
    # The simulation's process imports this module again. It would get Qt too, and so more memory than it really has.
    from tests.benchmarks.exploring import main

    main()
