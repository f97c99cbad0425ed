"""What happens in a chat, on any surface."""
