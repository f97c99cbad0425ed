apt-get install -y -qq --no-install-recommends chromium fonts-noto-color-emoji
