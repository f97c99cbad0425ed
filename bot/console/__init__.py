"""The data team's web console, on Streamlit."""
