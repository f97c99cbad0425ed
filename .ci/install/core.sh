apt-get install -y -qq --no-install-recommends redis-server fonts-noto-cjk
