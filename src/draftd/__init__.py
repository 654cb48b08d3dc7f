"""draftd sorts a founder's mail and leaves verified replies in Drafts."""
