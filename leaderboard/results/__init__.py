"""The published results, installed as `rtseg_leaderboard` so that they ship in the wheel."""
