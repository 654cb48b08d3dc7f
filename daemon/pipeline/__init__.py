"""The one path from a Request to a Plan. It reads and decides, and changes nothing."""
