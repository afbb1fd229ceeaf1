FROM node:24-slim
# docker build --build-arg GUARD=off makes the unguarded build.
ARG GUARD=on
ENV GUARD=$GUARD
COPY agent.mts /app/
CMD ["node", "/app/agent.mts"]
