"""Isaac Lab 3.0, without Kit or inside Isaac Sim."""
