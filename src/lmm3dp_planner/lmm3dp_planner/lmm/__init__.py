"""The paper's planner and critic: a vision-language model behind an OpenAI-compatible server."""
