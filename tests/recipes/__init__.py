"""The programs of docs/apps.md. They need the `recipes` extra and Quarto, and run when named."""
