"""Do the curators agree?"""
