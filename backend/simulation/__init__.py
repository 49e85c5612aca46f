"""The loop with a simulated curator, who answers from a gold corpus. It reads no project and stores nothing."""
