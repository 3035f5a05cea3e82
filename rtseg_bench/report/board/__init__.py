"""The leaderboard: its model, and a file for each format."""
