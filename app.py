"""The Streamlit entry point: `streamlit run app.py`."""

from pages.widgets import frame

frame.show()
