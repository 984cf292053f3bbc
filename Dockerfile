FROM python:3.11-slim
COPY . /src
RUN pip install --no-cache-dir /src && rm -r /src
USER 10001
EXPOSE 8000
CMD ["transformd", "serve", "--host", "0.0.0.0"]
