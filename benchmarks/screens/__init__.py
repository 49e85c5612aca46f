"""The curator's page against Label Studio's screen, with a simulated curator. README.md gives the method."""
