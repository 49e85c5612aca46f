"""What does each model version do?"""
