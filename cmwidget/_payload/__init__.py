"""From a model to what the browser draws. `js/wire.ts` holds the matching types."""
