"""Takes a support desk's chats through the same path as mail."""
