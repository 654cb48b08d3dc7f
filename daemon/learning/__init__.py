"""Learns from the owner's sent mail: answers to propose, and their voice."""
