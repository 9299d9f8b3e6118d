"""Decision lists that grow from a few seeds over unlabelled examples."""
