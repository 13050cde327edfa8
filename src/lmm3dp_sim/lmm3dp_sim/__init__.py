"""The simulated kitchen: mock Franka and cameras, scripted demonstrator and judge."""
