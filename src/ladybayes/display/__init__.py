"""What sheets, plots and pages share: wording, tables, colours, and what may be named."""
