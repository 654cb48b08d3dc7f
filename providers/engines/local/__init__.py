"""The engine that needs no key. It offers passages of the docs, and composes nothing."""
