/*
 * Runs a command on an 80x24 terminal of its own. Stdin is the keyboard, stdout
 * gets what the terminal is sent, and the exit status is as a shell gives it.
 *
 *   terminal COMMAND...
 */
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

static void become(char **command)
{
	struct termios modes;

	/* Without these, each carriage return that comes out is the command's own. */
	tcgetattr(STDIN_FILENO, &modes);
	modes.c_oflag &= ~OPOST;
	modes.c_lflag &= ~ECHO;
	tcsetattr(STDIN_FILENO, TCSANOW, &modes);
	/* A script's background jobs inherit SIG_IGN. */
	signal(SIGINT, SIG_DFL);
	execvp(*command, command);
	perror(*command);
	_exit(127);
}

static int copy(int from, int to)
{
	char buffer[4096];
	ssize_t length = read(from, buffer, sizeof(buffer));

	return length > 0 && write(to, buffer, length) == length;
}

int main(int argc, char **argv)
{
	struct winsize size = { .ws_row = 24, .ws_col = 80 };
	struct pollfd screen_and_keys[] = { { -1, POLLIN }, { STDIN_FILENO, POLLIN } };
	struct pollfd *screen = &screen_and_keys[0], *keys = &screen_and_keys[1];
	int status;
	pid_t child = argc < 2 ? -1 : forkpty(&screen->fd, NULL, NULL, &size);

	if (child < 0) {
		fputs("usage: terminal COMMAND...\n", stderr);
		return 126;
	}
	if (!child)
		become(argv + 1);
	while (poll(screen_and_keys, 2, -1) > 0) {
		if (screen->revents && !copy(screen->fd, STDOUT_FILENO))
			break;
		if (keys->revents && !copy(keys->fd, screen->fd))
			keys->fd = -1;
	}
	waitpid(child, &status, 0);
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
