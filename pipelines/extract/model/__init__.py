"""Has a model read what is unread, and keeps the candidates of its cached answers."""
