# A project of a user's, which knows relucc only as installed.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(relucc 0.1 REQUIRED)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE relucc::relucc)
