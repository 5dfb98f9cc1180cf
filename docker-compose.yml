# A team's installation. docs/deployment.md covers set-up, backup, restore and upgrade.
name: chaidweb

x-chaidweb: &chaidweb
  build: .
  user: chaidweb
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    CHAIDWEB_HOME: /data
    CHAIDWEB_SECRET_KEY: ${CHAIDWEB_SECRET_KEY:?Set it in .env}
    CHAIDWEB_DATABASE_URL: mysql://chaidweb:${DATABASE_PASSWORD:?Set it in .env}@database:3306/chaidweb
    CHAIDWEB_BROKER_URL: redis://:${BROKER_PASSWORD:?Set it in .env}@broker:6379/0
  volumes:
    - files:/data
  depends_on:
    database: {condition: service_healthy}
    broker: {condition: service_healthy}

services:
  web:
    <<: *chaidweb
    command: [chaidweb, web, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${WEB_ADDRESS:-127.0.0.1:8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.build_opener(r.ProxyHandler({})).open("http://127.0.0.1:8000/health/?only=web")
      interval: 10s
      timeout: 5s
      start_period: 2m

  worker:
    <<: *chaidweb
    command: [chaidweb, worker]
    stop_grace_period: 1m
    healthcheck:
      test:
        - CMD
        - chaidweb
        - manage
        - shell
        - --command
        - import socket; assert Worker.objects.alive().filter(name__contains=socket.gethostname()).exists()
      interval: 1m
      timeout: 30s
      start_period: 2m

  database:
    image: mysql:8.4
    restart: unless-stopped
    command: [mysqld, --character-set-server=utf8mb4, --max-allowed-packet=1G, --max-connections=500, --skip-log-bin]
    environment:
      MYSQL_DATABASE: chaidweb
      MYSQL_USER: chaidweb
      MYSQL_PASSWORD: ${DATABASE_PASSWORD:?Set it in .env}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    volumes:
      - database:/var/lib/mysql
    healthcheck:
      # Over TCP, which stays closed until the first set-up is over.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1]
      interval: 5s
      timeout: 5s
      start_period: 2m

  broker:
    image: redis:7
    restart: unless-stopped
    # The database is the record of jobs, so Redis saves nothing.
    command: [redis-server, --save, "", --requirepass, "${BROKER_PASSWORD:?Set it in .env}"]
    environment:
      REDISCLI_AUTH: ${BROKER_PASSWORD:?Set it in .env}
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s
      timeout: 5s

volumes:
  files:
  database:
