// Adjusts a file with Ceres, under the example's loss, and prints the time and the cost of each step.
#include <ceres/ceres.h>
#include <ceres/rotation.h>
#include <fstream>
#include <thread>

struct Error {
    double pixel[2];

    template <class T> bool operator()(const T *camera, const T *point, T *error) const {
        T seen[3];
        ceres::AngleAxisRotatePoint(camera, point, seen);
        const T depth = -(seen[2] + camera[5]), flat[2] = {(seen[0] + camera[3]) / depth, (seen[1] + camera[4]) / depth};
        const T square = flat[0] * flat[0] + flat[1] * flat[1], scale = camera[6] * (1.0 + square * (camera[7] + camera[8] * square));
        for (int k : {0, 1}) error[k] = flat[k] * scale - pixel[k];
        return true;
    }
};

// The arguments are the file, the linear solver and the preconditioner.
int main(int, char **arguments) {
    std::ifstream file(arguments[1]);
    int cameras, points, observations;
    file >> cameras >> points >> observations;
    std::vector<double> numbers(9 * cameras + 3 * points);
    ceres::Problem problem;
    ceres::Solver::Options options;
    auto *loss = new ceres::HuberLoss(2);
    options.linear_solver_ordering = std::make_shared<ceres::ParameterBlockOrdering>();
    for (int k = 0, i, j; k < observations; ++k) {
        auto *error = new Error;
        file >> i >> j >> error->pixel[0] >> error->pixel[1];
        double *camera = &numbers[9 * i], *point = &numbers[9 * cameras + 3 * j];
        problem.AddResidualBlock(new ceres::AutoDiffCostFunction<Error, 2, 9, 3>(error), loss, camera, point);
        options.linear_solver_ordering->AddElementToGroup(point, 0);
        options.linear_solver_ordering->AddElementToGroup(camera, 1);
    }
    for (double &number : numbers) file >> number;
    ceres::StringToLinearSolverType(arguments[2], &options.linear_solver_type);
    ceres::StringToPreconditionerType(arguments[3], &options.preconditioner_type);
    options.use_explicit_schur_complement = arguments[4] != nullptr;
    options.num_threads = std::thread::hardware_concurrency();
    options.max_solver_time_in_seconds = 60;
    ceres::Solver::Summary summary;
    ceres::Solve(options, &problem, &summary);
    for (const auto &step : summary.iterations)
        if (step.step_is_successful) std::printf("step %d: cost %.2f after %.4f s\n", step.iteration, step.cost, step.cumulative_time_in_seconds);
}
