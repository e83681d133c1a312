package weka.ppdm;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import weka.core.WekaException;

/**
 * This JVM's one Python process; weka_ppdm/worker/server.py has the protocol. Threads take turns.
 * The process ends when its pipe closes, so it cannot outlive the JVM.
 */
public final class Worker {
  private static final int PROTOCOL = 4;
  private static final int PROGRESS = 2;
  private static final String GREETING = "weka-ppdm worker\n";
  private static final int MOST_BYTES_BEFORE_GREETING = 1 << 16;
  private static final long LAST_WORDS_MILLISECONDS = 1000;

  /** Takes the pipes aside before any import, so that nothing a library prints gets into them. */
  private static final String BOOTSTRAP =
      "import os; pipes = os.dup(0), os.dup(1); os.dup2(2, 1); "
          + "os.dup2(os.open(os.devnull, os.O_RDONLY), 0); "
          + "from weka_ppdm.worker.server import serve; serve(*pipes)";

  private static final ExecutorService EXCHANGES =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work, "weka-ppdm worker's pipes");
            thread.setDaemon(true);
            return thread;
          });

  private static Worker current;

  private final Process process;
  private final WireReader replies;
  private final WireWriter requests;
  private final Thread listener = new Thread(this::listen, "weka-ppdm worker's messages");
  private volatile String lastMessage = "";
  private String description;

  private Worker(Process process) {
    this.process = process;
    replies = new WireReader(process.getInputStream());
    requests = new WireWriter(process.getOutputStream());
    listener.setDaemon(true);
    listener.start();
  }

  /** The version of weka-ppdm and the Python that serve this JVM. */
  public static synchronized String describe() throws WekaException {
    return running().description;
  }

  public static void main(String[] arguments) {
    try {
      System.out.println(describe());
    } catch (WekaException error) {
      System.err.println(error.getMessage());
      System.exit(1);
    }
  }

  /** `progress` hears of each step of long work, on another thread. */
  static synchronized Reply call(Request request, Consumer<String> progress) throws WekaException {
    Worker worker = running();
    // Whatever cuts an exchange short leaves the pipes out of step, so the next call starts afresh.
    current = null;
    try {
      // Reading a pipe cannot be interrupted, as the Explorer's Stop button wants. Waiting can.
      Reply reply = EXCHANGES.submit(() -> worker.exchange(request, progress)).get();
      current = worker;
      return reply;
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new PlainException("Stopped. No row was released.");
    } catch (ExecutionException failed) {
      Throwable cause = failed.getCause();
      if (cause instanceof PlainException) {
        current = worker;
        throw (PlainException) cause;
      }
      if (cause instanceof Error) {
        throw (Error) cause;
      }
      throw new PlainException(
          "The Python worker stopped" + worker.stop(cause) + ". No row was released. Try again.");
    } finally {
      if (current == null) {
        worker.process.destroyForcibly();
      }
    }
  }

  private Reply exchange(Request request, Consumer<String> progress)
      throws IOException, PlainException {
    lastMessage = "";
    request.writeTo(requests);
    requests.flush();
    int status = replies.readInt();
    for (; status == PROGRESS; status = replies.readInt()) {
      progress.accept(replies.readText());
    }
    if (status != 0) {
      throw new PlainException(replies.readText());
    }
    return new Reply(replies);
  }

  private static Worker running() throws PlainException {
    if (current == null || !current.process.isAlive()) {
      current = null;
      current = start(PythonLocation.find());
    }
    return current;
  }

  private static Worker start(String python) throws PlainException {
    Worker worker;
    try {
      // -P keeps WEKA's working folder off Python's import path.
      worker = new Worker(new ProcessBuilder(python, "-P", "-c", BOOTSTRAP).start());
    } catch (IOException missing) {
      throw new PlainException("There is no Python at " + python + ". " + PythonLocation.MEND);
    }
    try {
      skipToGreeting(worker.process.getInputStream());
      int protocol = worker.replies.readInt();
      if (protocol != PROTOCOL) {
        worker.process.destroyForcibly();
        throw new PlainException(
            String.format(
                "The weka-ppdm of %s speaks protocol %d, but this WEKA package speaks %d. %s",
                python, protocol, PROTOCOL, PythonLocation.MEND));
      }
      worker.description = worker.replies.readText();
      return worker;
    } catch (IOException broken) {
      throw new PlainException(
          python + " cannot run weka-ppdm" + worker.stop(broken) + ". " + PythonLocation.MEND);
    }
  }

  /** A wrapper script or a site's start-up file may print before Python runs our first line. */
  private static void skipToGreeting(InputStream stream) throws IOException {
    StringBuilder seen = new StringBuilder();
    while (seen.indexOf(GREETING, seen.length() - GREETING.length()) < 0) {
      int next = stream.read();
      if (next < 0 || seen.length() > MOST_BYTES_BEFORE_GREETING) {
        throw new EOFException();
      }
      seen.append((char) next);
    }
  }

  /** Ends the process, and gives the cause in brackets if one is known. */
  private String stop(Throwable error) {
    try {
      listener.join(LAST_WORDS_MILLISECONDS);
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
    }
    process.destroyForcibly();
    String cause = lastMessage.isEmpty() ? error.getMessage() : lastMessage;
    return cause == null ? "" : " (" + cause + ")";
  }

  private void listen() {
    try (BufferedReader messages =
        new BufferedReader(
            new InputStreamReader(process.getErrorStream(), StandardCharsets.UTF_8))) {
      for (String line = messages.readLine(); line != null; line = messages.readLine()) {
        if (!line.trim().isEmpty()) {
          lastMessage = line.trim();
        }
      }
    } catch (IOException closed) {
      // The process was stopped, and has no more to say.
    }
  }
}
