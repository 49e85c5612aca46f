"""How far has the project come, and does the model help?"""
