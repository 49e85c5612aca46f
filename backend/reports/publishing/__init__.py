"""What corpus has come of the work?"""
