package weka.ppdm;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs tasks on threads that never keep the process alive. Results come in the tasks' order. */
public final class Background implements AutoCloseable {
  private final ExecutorService pool;
  private final Queue<Future<?>> results = new ArrayDeque<>();

  public Background(int threads) {
    pool =
        Executors.newFixedThreadPool(
            threads,
            work -> {
              Thread thread = new Thread(work, "weka-ppdm");
              thread.setDaemon(true);
              // A task's failure is in its result. This is only an idle thread short of memory.
              thread.setUncaughtExceptionHandler((idle, error) -> {});
              return thread;
            });
  }

  public void submit(Callable<?> task) {
    results.add(pool.submit(task));
  }

  /** Whether the next result is ready within this time. */
  public boolean awaitNext(long milliseconds) throws ExecutionException, InterruptedException {
    try {
      results.element().get(milliseconds, TimeUnit.MILLISECONDS);
      return true;
    } catch (TimeoutException notYet) {
      return false;
    }
  }

  public Object next() throws ExecutionException, InterruptedException {
    return results.remove().get();
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
