FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 NUMBA_CACHE_DIR=/var/cache/chaidweb
RUN useradd --create-home --uid 10001 chaidweb \
    && install -d -o chaidweb -g chaidweb -m 700 /data /var/cache/chaidweb

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[postgresql]"

USER chaidweb
WORKDIR /home/chaidweb
# Compiled once, here, rather than by each new container.
RUN python -c "from trees.engine import start_engine; start_engine().join()"

EXPOSE 8000
CMD ["chaidweb", "web", "--host", "0.0.0.0", "--port", "8000"]
