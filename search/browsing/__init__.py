"""What the web app lists and shows. All of it reads one snapshot, and keeps what is slow for as long as that lasts."""
