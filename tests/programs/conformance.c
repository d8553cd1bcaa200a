/* Calls most of what the bridge provides, and prints a digest of what each part gave on all ranks. A correct MPI prints
 * the same as any other. The argument seeds the random sizes and types. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { room = 1 << 21 };

static int rank, size, next, previous;
static unsigned seed;
static unsigned long long digest;
static int out[room], in[room];

/* The same on all ranks. */
static int below(int bound) {
  seed = seed * 1103515245U + 12345U;
  return (int)((seed >> 8) % (unsigned)bound);
}

static void note(long value) { digest = digest * 1000003U + (unsigned long long)value + 1; }

static void note_all(const int* values, long count) {
  for (long i = 0; i < count; ++i) note(values[i]);
}

static void note_rank(int value) {
  note(value == MPI_PROC_NULL ? -1 : value == MPI_ANY_SOURCE ? -2 : value == MPI_UNDEFINED ? -3 : value);
}

static void note_status(const MPI_Status* status) {
  int count = 0;
  MPI_Get_count(status, MPI_INT, &count);
  note_rank(status->MPI_SOURCE);
  note(status->MPI_TAG == MPI_ANY_TAG ? -1 : status->MPI_TAG);
  note_rank(count);
}

static void note_comm(MPI_Comm comm) {
  int own = -1, all = -1;
  if (comm != MPI_COMM_NULL) {
    MPI_Comm_rank(comm, &own);
    MPI_Allreduce(&rank, &all, 1, MPI_INT, MPI_SUM, comm);
    MPI_Comm_free(&comm);
  }
  note(own + 100 * all + (comm == MPI_COMM_NULL));
}

static void report(const char* part, int number) {
  unsigned long long sum = 0, own = digest * (2U * (unsigned)rank + 1);
  MPI_Reduce(&own, &sum, 1, MPI_UNSIGNED_LONG_LONG, MPI_BXOR, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%s %d %llx\n", part, number, sum);
  digest = 0;
}

static void fill(long count) {
  for (long i = 0; i < count; ++i) {
    out[i] = (int)(rank * 7919 + i * 31 % 1009);
    in[i] = -out[i];
  }
}

static void messages(void) {
  MPI_Status status;
  MPI_Request request;
  int flag = 0;
  fill(200000);
  for (int count = 0; count < 200000; count = 9 * count + 1) {
    MPI_Sendrecv(out, count, MPI_INT, next, 5, in, count + 3, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    note_status(&status);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Sendrecv_replace(in, count, MPI_INT, previous, 6, next, 6, MPI_COMM_WORLD, &status);
    note_status(&status);
    note_all(in, count);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Sendrecv(out, 2, MPI_INT, rank, 1, in, 4, MPI_INT, rank, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
  note_status(&status);
  MPI_Sendrecv(out, 2, MPI_INT, MPI_PROC_NULL, 1, in, 4, MPI_INT, MPI_PROC_NULL, 1, MPI_COMM_WORLD, &status);
  note_status(&status);
  MPI_Recv(in, 4, MPI_INT, MPI_PROC_NULL, 1, MPI_COMM_WORLD, &status);
  note_status(&status);
  report("sendrecv", 0);

  MPI_Issend(out, 17, MPI_INT, next, 9, MPI_COMM_WORLD, &request);
  MPI_Probe(MPI_ANY_SOURCE, 9, MPI_COMM_WORLD, &status);
  note_status(&status);
  MPI_Recv(in, 17, MPI_INT32_T, status.MPI_SOURCE, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  while (!flag) MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
  note(request == MPI_REQUEST_NULL);
  MPI_Isend(out, 70000, MPI_INT, next, 10, MPI_COMM_WORLD, &request);
  MPI_Request_free(&request);
  for (flag = 0; !flag;) MPI_Iprobe(previous, 10, MPI_COMM_WORLD, &flag, &status);
  MPI_Recv(in, 70000, MPI_INT, previous, 10, MPI_COMM_WORLD, &status);
  note_all(in, 70000);
  MPI_Irecv(in, 1, MPI_INT, previous, 77, MPI_COMM_WORLD, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &flag);
  note(flag);
  static char attached[4096];
  void* detached = NULL;
  MPI_Buffer_attach(attached, sizeof attached);
  MPI_Bsend(out, 100, MPI_INT, next, 11, MPI_COMM_WORLD);
  MPI_Recv(in, 100, MPI_INT, previous, 11, MPI_COMM_WORLD, &status);
  MPI_Buffer_detach(&detached, &flag);
  note(detached == attached);
  report("probes", 0);
  MPI_Barrier(MPI_COMM_WORLD);

  /* Messages must not overtake each other, nor cross communicators. */
  MPI_Comm other;
  MPI_Request requests[4];
  MPI_Comm_dup(MPI_COMM_WORLD, &other);
  MPI_Isend(out, 1, MPI_INT, next, 0, other, requests);
  MPI_Isend(out, 90000, MPI_INT, next, 0, MPI_COMM_WORLD, requests + 1);
  MPI_Isend(out, 2, MPI_INT, next, 0, MPI_COMM_WORLD, requests + 2);
  MPI_Isend(out, 3, MPI_INT, next, 1, MPI_COMM_WORLD, requests + 3);
  for (int i = 0; i < 4; ++i) {
    MPI_Recv(in, 90000, MPI_INT, previous, MPI_ANY_TAG, i < 3 ? MPI_COMM_WORLD : other, &status);
    note_status(&status);
  }
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  note_comm(other);
  report("order", 0);
  MPI_Barrier(MPI_COMM_WORLD);
}

/* Ends seven requests of all kinds in one of six ways. */
static void completion(int way) {
  enum { n = 7 };
  MPI_Request requests[n];
  MPI_Status statuses[n], found[n];
  int indices[n], ended[n] = {0}, done = 0, flag = 0;
  fill(100100);
  MPI_Irecv(in, 50, MPI_INT, previous, 1, MPI_COMM_WORLD, requests);
  MPI_Irecv(in + 50, 100000, MPI_INT, MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, requests + 1);
  MPI_Irecv(in, 1, MPI_INT, MPI_PROC_NULL, 3, MPI_COMM_WORLD, requests + 2);
  requests[3] = MPI_REQUEST_NULL;
  MPI_Isend(out, 5, MPI_INT, next, 1, MPI_COMM_WORLD, requests + 4);
  MPI_Isend(out, 99999, MPI_INT, next, 2, MPI_COMM_WORLD, requests + 5);
  MPI_Iallreduce(&rank, in + 100060, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, requests + 6);
  if (way == 0) MPI_Waitall(n, requests, statuses);
  while (way == 1 && !flag) MPI_Testall(n, requests, &flag, statuses);
  while (way > 1) {
    if (way == 2) MPI_Waitany(n, requests, indices, found);
    if (way == 3) MPI_Testany(n, requests, indices, &flag, found);
    if (way <= 3) done = way == 3 && !flag ? 0 : indices[0] == MPI_UNDEFINED ? MPI_UNDEFINED : 1;
    if (way == 4) MPI_Waitsome(n, requests, &done, indices, found);
    if (way == 5) MPI_Testsome(n, requests, &done, indices, found);
    if (done == MPI_UNDEFINED) break;
    for (int i = 0; i < done; ++i) {
      statuses[indices[i]] = found[i];
      ++ended[indices[i]];
    }
  }
  for (int i = 0; i < n; ++i) note(ended[i] + 2 * (requests[i] == MPI_REQUEST_NULL));
  for (int i = 0; i < 3; ++i) note_status(statuses + i);
  note_all(in, 100100);
  report("completion", way);
  MPI_Barrier(MPI_COMM_WORLD);
}

static void persistent(void) {
  MPI_Request requests[3];
  MPI_Datatype strided;
  MPI_Type_vector(3, 2, 5, MPI_INT, &strided);
  MPI_Type_commit(&strided);
  MPI_Send_init(out, 2, strided, next, 0, MPI_COMM_WORLD, requests);
  MPI_Recv_init(in, 2, strided, previous, 0, MPI_COMM_WORLD, requests + 1);
  MPI_Recv_init(in, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, requests + 2);
  MPI_Type_free(&strided);
  for (int turn = 0; turn < 3; ++turn) {
    out[1] = turn + rank;
    MPI_Startall(3, requests);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    note_all(in, 30);
  }
  for (int i = 0; i < 3; ++i) MPI_Request_free(requests + i);
  report("persistent", 0);
}

/* A random type of integers that do not overlap, nested `depth` deep. */
static MPI_Datatype random_type(int depth) {
  if (depth == 0) return MPI_INT;
  MPI_Datatype inner = random_type(depth - 1), type;
  MPI_Aint lower = 0, extent = 0;
  MPI_Type_get_extent(inner, &lower, &extent);
  const int count = 1 + below(3), block = 1 + below(3), stride = block + below(3);
  int lengths[3] = {1 + below(2), below(3), 1 + below(2)}, places[3] = {6 + below(2), 3, below(2)};
  MPI_Aint bytes[3] = {places[0] * extent, places[1] * extent, places[2] * extent};
  int sizes[2] = {3, 4}, parts[2] = {1 + below(2), 1 + below(3)}, starts[2] = {below(2), below(2)};
  MPI_Datatype members[3] = {inner, inner, inner};
  switch (below(10)) {
    case 0: MPI_Type_contiguous(count, inner, &type); break;
    case 1: MPI_Type_vector(count, block, stride, inner, &type); break;
    case 2: MPI_Type_create_hvector(count, block, stride * extent + 4 * below(2), inner, &type); break;
    case 3: MPI_Type_indexed(count, lengths, places, inner, &type); break;
    case 4: MPI_Type_create_hindexed(count, lengths, bytes, inner, &type); break;
    case 5: MPI_Type_create_indexed_block(count, lengths[0], places, inner, &type); break;
    case 6: MPI_Type_create_struct(count, lengths, bytes, members, &type); break;
    case 7: MPI_Type_create_subarray(2, sizes, parts, starts, below(2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN, inner, &type); break;
    case 8: MPI_Type_create_resized(inner, lower, extent + 4 * below(3), &type); break;
    default: MPI_Type_dup(inner, &type);
  }
  if (inner != MPI_INT) MPI_Type_free(&inner);
  return type;
}

static void datatypes(int number) {
  MPI_Datatype type = random_type(1 + number % 3);
  MPI_Aint bounds[4];
  MPI_Status status;
  const int count = 1 + below(3);
  int bytes = 0, position = 0;
  MPI_Type_commit(&type);
  MPI_Type_size(type, &bytes);
  MPI_Type_get_extent(type, bounds, bounds + 1);
  MPI_Type_get_true_extent(type, bounds + 2, bounds + 3);
  for (int i = 0; i < 4; ++i) note(bounds[i]);
  const long span = (bounds[0] + bounds[1] * count * size) / 4 + 64;
  const int words = count * bytes / 4;
  fill(span);
  MPI_Sendrecv(out, count, type, next, 0, in, words, MPI_INT, previous, 0, MPI_COMM_WORLD, &status);
  note_all(in, span);
  MPI_Sendrecv(out, words - number % 2, MPI_INT, next, 0, in, count, type, previous, 0, MPI_COMM_WORLD, &status);
  note_all(in, span);
  MPI_Pack(out, count, type, in, 4 * words, &position, MPI_COMM_WORLD);
  note_all(in, words);
  position = 0;
  MPI_Unpack(out, 4 * words, &position, in, count, type, MPI_COMM_WORLD);
  note_all(in, span);
  MPI_Bcast(in, count, type, number % size, MPI_COMM_WORLD);
  note_all(in, span);
  MPI_Allgather(out, words, MPI_INT, in, count, type, MPI_COMM_WORLD);
  note_all(in, span);
  MPI_Alltoall(out, count, type, in, count, type, MPI_COMM_WORLD);
  note_all(in, span);
  MPI_Gather(out, count, type, in, count, type, number % size, MPI_COMM_WORLD);
  note_all(in, span);
  MPI_Scatter(out, count, type, in, words, MPI_INT, number % size, MPI_COMM_WORLD);
  note_all(in, span);
  MPI_Type_free(&type);
  report(type == MPI_DATATYPE_NULL ? "datatypes" : "not freed", number);
}

static void absolute_addresses(void) {
  struct {
    char letter;
    double real;
  } pairs[2] = {{'a', rank}, {'b', 2.5 * rank}};
  int lengths[2] = {1, 1};
  MPI_Aint places[2];
  MPI_Datatype members[2] = {MPI_CHAR, MPI_DOUBLE}, type;
  MPI_Get_address(&pairs[0].letter, places);
  MPI_Get_address(&pairs[0].real, places + 1);
  MPI_Type_create_struct(2, lengths, places, members, &type);
  MPI_Type_commit(&type);
  MPI_Bcast(MPI_BOTTOM, 2, type, size - 1, MPI_COMM_WORLD);
  note((long)(pairs[0].real + 10 * pairs[1].real));
  /* Its extent is rounded up to its alignment. */
  MPI_Aint reversed[2] = {8, 0};
  MPI_Type_create_struct(2, lengths, reversed, members, &type);
  MPI_Type_get_extent(type, places, places + 1);
  note(places[1]);
  report("addresses", 0);
}

static MPI_Datatype pair;

/* Composes the maps x -> a x + b, which does not commute. It does nothing unless it is told the caller's type. */
static void compose(void* first, void* second, int* count, MPI_Datatype* type) {
  const unsigned* f = first;
  unsigned* g = second;
  for (int i = 0; *type == pair && i < *count; ++i, f += 2, g += 2) {
    g[1] = g[0] * f[1] + g[1];
    g[0] = g[0] * f[0];
  }
}

static void add(void* first, void* second, int* count, MPI_Datatype* type) {
  for (int i = 0; *type == MPI_INT && i < *count; ++i) ((int*)second)[i] += ((int*)first)[i];
}

#define EITHER(name, lower, ...) \
  (blocks ? MPI_##name(__VA_ARGS__, world) : (MPI_I##lower(__VA_ARGS__, world, &request), MPI_Wait(&request, MPI_STATUS_IGNORE)))

static void collective(int kind, int n, int blocks, int in_place, MPI_Op op, MPI_Datatype item) {
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Request request;
  const int root = below(size), words = item == MPI_INT ? 1 : 2;
  int counts[64], places[64], own[64], bytes[64], total = 0;
  MPI_Datatype types[64];
  for (int i = 0; i < size; ++i) {
    counts[i] = (n + i) % 3 == 0 ? n / 2 : n;
    places[i] = total;
    bytes[i] = 4 * i * n;
    own[i] = (rank + i) % 2 ? n : n / 3;
    types[i] = MPI_INT;
    total += n;
  }
  long used = (long)n * size * words;
  fill(used + 8);
  const void* from = in_place ? MPI_IN_PLACE : out;
  const void* from_root = rank == root ? from : out;
  void* to_root = rank == root && in_place ? MPI_IN_PLACE : in;
  switch (kind) {
    case 0: EITHER(Bcast, bcast, in, n, MPI_INT, root); break;
    case 1: EITHER(Gather, gather, from_root, n, MPI_INT, rank == root ? in : NULL, n, MPI_INT, root); break;
    case 2: EITHER(Gatherv, gatherv, from_root, counts[rank], MPI_INT, in, counts, places, MPI_INT, root); break;
    case 3: EITHER(Scatter, scatter, out, n, MPI_INT, to_root, n, MPI_INT, root); break;
    case 4: EITHER(Scatterv, scatterv, out, counts, places, MPI_INT, to_root, counts[rank], MPI_INT, root); break;
    case 5: EITHER(Allgather, allgather, from, n, MPI_INT, in, n, MPI_INT); break;
    case 6: EITHER(Allgatherv, allgatherv, from, counts[rank], MPI_INT, in, counts, places, MPI_INT); break;
    case 7: EITHER(Alltoall, alltoall, from, n, MPI_INT, in, n, MPI_INT); break;
    case 8: EITHER(Alltoallv, alltoallv, from, own, places, MPI_INT, in, own, places, MPI_INT); break;
    case 9: EITHER(Alltoallw, alltoallw, out, own, bytes, types, in, own, bytes, types); break;
    case 10: EITHER(Reduce, reduce, from_root, in, n, item, op, root); used *= rank == root; break;
    case 11: EITHER(Allreduce, allreduce, from, in, n, item, op); break;
    case 12: EITHER(Reduce_scatter, reduce_scatter, from, in, counts, item, op); used = counts[rank] * words; break;
    case 13: EITHER(Reduce_scatter_block, reduce_scatter_block, from, in, n, item, op); used = n * words; break;
    case 14: EITHER(Scan, scan, from, in, n, item, op); break;
    default: EITHER(Exscan, exscan, from, in, n, item, op); used *= rank > 0;
  }
  note_all(in, used);
}

static void collectives(void) {
  MPI_Op ops[3] = {MPI_SUM};
  MPI_Op_create(add, 1, ops + 1);
  MPI_Op_create(compose, 0, ops + 2);
  MPI_Type_contiguous(2, MPI_UNSIGNED, &pair);
  MPI_Type_commit(&pair);
  /* The algorithms change with the size. */
  const int sizes[] = {0, 1, 2 + below(60), 100 + below(3000), 20000 + below(30000)};
  for (int kind = 0; kind < 16; ++kind) {
    for (int form = 0; form < (kind < 10 ? 4 : 12); ++form) {
      for (int i = 0; i < 5; ++i) collective(kind, sizes[i], form % 2 == 0, form / 2 % 2, ops[form / 4], form < 8 ? MPI_INT : pair);
      report("collective", 100 * kind + form);
    }
  }
  MPI_Op_free(ops + 2);
  struct {
    double value;
    int place;
  } best = {rank * 5 % 7, rank};
  MPI_Allreduce(MPI_IN_PLACE, &best, 1, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
  MPI_Allreduce(NULL, NULL, 0, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  note(best.place + (ops[2] == MPI_OP_NULL));
  struct {
    short value;
    int place;
  } least[2] = {{(short)(rank % 3), rank}, {(short)-rank, rank}};
  MPI_Allreduce(MPI_IN_PLACE, least, 2, MPI_SHORT_INT, MPI_MINLOC, MPI_COMM_WORLD);
  MPI_Type_size(MPI_DOUBLE_INT, &best.place);
  note(least[0].place + 10 * least[1].value + 1000 * best.place);
  report("operations", 0);
}

static int copy_plus_one(MPI_Comm comm, int key, void* state, void* value, void* copy, int* flag) {
  *(char**)copy = (char*)value + 1;
  *flag = comm == MPI_COMM_WORLD && state == &digest && key != MPI_KEYVAL_INVALID;
  return MPI_SUCCESS;
}

static int forget(MPI_Comm comm, int key, void* value, void* state) {
  int own = 0;
  note((char*)value - (char*)state + (key != MPI_KEYVAL_INVALID));
  return MPI_Comm_rank(comm, &own);
}

static void communicators(void) {
  MPI_Comm comm;
  MPI_Group all, some, rest, none;
  int result = 0, key = 0, first = 0, translated[2], sought[2] = {0, size - 1}, *bound = NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 1 ? MPI_UNDEFINED : rank % 2, -rank, &comm);
  note_comm(comm);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &comm);
  note_comm(comm);
  MPI_Comm_dup(MPI_COMM_SELF, &comm);
  note_comm(comm);
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  MPI_Group_incl(all, 1, &first, &some);
  MPI_Group_difference(all, some, &rest);
  MPI_Group_intersection(some, rest, &none);
  MPI_Group_compare(none, MPI_GROUP_EMPTY, &result);
  note(result == MPI_IDENT);
  MPI_Group_translate_ranks(all, 2, sought, rest, translated);
  for (int i = 0; i < 2; ++i) note_rank(translated[i]);
  MPI_Group_rank(rest, &result);
  note_rank(result);
  MPI_Comm_create(MPI_COMM_WORLD, rest, &comm);
  MPI_Group_free(&rest);
  note_comm(comm);
  note(rest == MPI_GROUP_NULL);
  report("groups", 0);

  MPI_Comm_create_keyval(copy_plus_one, forget, &key, &digest);
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, (char*)&digest + 2);
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_compare(comm, MPI_COMM_WORLD, &result);
  note(result == MPI_CONGRUENT);
  note(MPI_Comm_f2c(MPI_Comm_c2f(comm)) == comm && MPI_Comm_f2c(MPI_Comm_c2f(MPI_COMM_WORLD)) == MPI_COMM_WORLD);
  char name[MPI_MAX_OBJECT_NAME];
  MPI_Comm_set_name(comm, "twin");
  MPI_Comm_get_name(comm, name, &result);
  note(result + strcmp(name, "twin"));
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Error_class(MPI_Send(out, 1, MPI_INT, size, 0, comm), &result);
  note(result == MPI_ERR_RANK);
  note_comm(comm);
  MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &result);
  note(result && *bound >= 32767);
  report("attributes", 0);
}

static void topologies(void) {
  for (int nodes = 1; nodes <= 600; ++nodes) {
    int dims[3] = {0, 0, 0};
    MPI_Dims_create(nodes, 2 + nodes % 2, dims);
    note_all(dims, 3);
  }
  report("dimensions", 0);
  int dims[3] = {0, 0, 0}, periods[3] = {1, 0, 1}, coords[3], keep[3] = {1, 0, 0}, result = 0, other = 0;
  MPI_Comm grid, line;
  MPI_Dims_create(size > 4 ? size - 1 : size, 3, dims);
  MPI_Cart_create(MPI_COMM_WORLD, 3, dims, periods, 0, &grid);
  if (grid != MPI_COMM_NULL) {
    MPI_Topo_test(grid, &result);
    note(result == MPI_CART);
    MPI_Cart_coords(grid, rank, 3, coords);
    coords[0] -= 1;
    MPI_Cart_rank(grid, coords, &result);
    note(result);
    for (int i = 0; i < 6; ++i) {
      MPI_Cart_shift(grid, i % 3, i < 3 ? 1 : -2, &result, &other);
      note_rank(result);
      note_rank(other);
    }
    for (int i = 0; i < 2; ++i, keep[0] = 0, keep[1] = keep[2] = 1) {
      MPI_Cart_sub(grid, keep, &line);
      MPI_Cart_get(line, 1 + i, dims, periods, coords);
      note_all(dims, 1 + i);
      note_all(coords, 1 + i);
      note_comm(line);
    }
  }
  note_comm(grid);
  report("topologies", 0);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;
  seed = (unsigned)atoi(argv[1]);
  messages();
  for (int way = 0; way < 6; ++way) completion(way);
  persistent();
  communicators();
  topologies();
  collectives();
  absolute_addresses();
  for (int number = 0; number < 150; ++number) datatypes(number);
  return MPI_Finalize();
}
