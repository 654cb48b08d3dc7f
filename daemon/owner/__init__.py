"""What the owner tells draftd from the mail app: notes, corrected classes, and their voice."""
