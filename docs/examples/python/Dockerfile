FROM python:3.13-slim
# docker build --build-arg GUARD=off makes the unguarded build.
ARG GUARD=on
ENV GUARD=$GUARD PYTHONDONTWRITEBYTECODE=1
COPY app.py desk.py /app/
CMD ["python3", "/app/app.py"]
