"""What each page of the web application shows, as plain values for its template."""
