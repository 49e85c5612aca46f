"""The application: store, rules, Label Studio, jobs, web and commands."""
