"""The hosted models that can write SQL, behind one small interface."""
