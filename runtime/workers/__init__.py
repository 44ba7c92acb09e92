"""Running work side by side: the event loop, the cap, retries and stopping together."""
