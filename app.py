"""The Streamlit entry point: `streamlit run app.py`."""

from pages.widgets.common import frame

frame.show()
