"""The types that all the other parts share: Request, Plan, Effect and Context."""
